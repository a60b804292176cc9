variable "hosts" {
  type    = list(string)
  default = ["web", "db"]
}

variable "stage" {
  type    = string
  default = "prod"
}

module "fleet" {
  source = "./fleet"
  hosts  = concat(var.hosts, [])
  wanted = var.stage == "prod" || var.stage == "staging"
}
