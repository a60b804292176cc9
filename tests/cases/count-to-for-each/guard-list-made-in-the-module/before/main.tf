variable "hosts" {
  type    = list(string)
  default = ["web", "db"]
}

variable "stage" {
  type    = string
  default = "dev"
}

module "fleet" {
  source = "./fleet"
  hosts  = var.hosts
  stage  = var.stage
  zones  = var.hosts
}
