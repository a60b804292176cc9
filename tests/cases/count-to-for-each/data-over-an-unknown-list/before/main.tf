variable "paths" {
  type = list(string)
}

data "terraform_remote_state" "stack" {
  count   = length(var.paths)
  backend = "local"
  config  = { path = var.paths[count.index] }
}

output "ids" {
  value = data.terraform_remote_state.stack[*].outputs.a
}
