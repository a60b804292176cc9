variable "names" {
  type    = list(string)
  default = ["web", "api", "db"]
}

variable "cap" {
}

resource "terraform_data" "x" {
  count = min(length(var.names), var.cap)
  input = var.names[count.index]
}
