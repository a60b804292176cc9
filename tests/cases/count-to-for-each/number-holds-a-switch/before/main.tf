variable "on" {
  type    = bool
  default = true
}

module "m" {
  source     = "./m"
  name_count = var.on ? 2 : 0
  names      = ["a", "b"]
}
