locals {
  manifests = split("---\n", file("${path.module}/manifests.yaml"))
}

resource "terraform_data" "manifest" {
  count = length(local.manifests)
  input = local.manifests[count.index]
}

output "ids" {
  value = terraform_data.manifest[*].id
}

output "first" {
  value = terraform_data.manifest[0].id
}
