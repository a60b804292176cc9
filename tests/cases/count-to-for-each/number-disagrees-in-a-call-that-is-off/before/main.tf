variable "on" {
  type    = bool
  default = false
}

module "m" {
  source     = "./m"
  name_count = 2
  names      = ["a", "b"]
}

module "n" {
  source     = "./m"
  count      = var.on ? 1 : 0
  name_count = 1
  names      = ["a", "b"]
}
