variable "on" {
  type    = bool
  default = true
}

variable "backup" {
  type    = bool
  default = true
}

variable "disks" {
  type    = list(object({ name = string, size = number }))
  default = [{ name = "os", size = 10 }, { name = "log", size = 5 }]
}

resource "terraform_data" "copy" {
  count = var.on ? (var.backup ? length(var.disks) : 0) : 0
  input = var.disks[count.index]
}

resource "terraform_data" "disk" {
  count = var.on ? length(var.disks) : 0
  input = var.disks[count.index]
}
