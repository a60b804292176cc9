variable "names" {
  default = ["q", "r"]
}
