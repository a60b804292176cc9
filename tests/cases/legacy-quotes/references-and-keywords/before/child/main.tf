variable "when" {}
