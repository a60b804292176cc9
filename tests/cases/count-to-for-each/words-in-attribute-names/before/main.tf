variable "dbs" {
  default = [{ database = "orders", size = 10 }, { database = "users", size = 20 }]
}

resource "terraform_data" "db" {
  count = length(var.dbs)
  input = var.dbs[count.index]
}

variable "nics" {
  default = [{ private_ip = "10.0.0.1", zone = "a" }, { private_ip = "10.0.0.2", zone = "a" }]
}

resource "terraform_data" "nic" {
  count = length(var.nics)
  input = var.nics[count.index]
}

variable "disks" {
  default = [{ size = 10, encrypted = true }, { size = 20, encrypted = true }]
}

resource "terraform_data" "disk" {
  count = length(var.disks)
  input = var.disks[count.index]
}

variable "subnets" {
  default = [{ private_subnet_cidr = "10.0.0.0/24", az = "a" }, { private_subnet_cidr = "10.0.1.0/24", az = "a" }]
}

resource "terraform_data" "subnet" {
  count = length(var.subnets)
  input = var.subnets[count.index]
}

variable "sets" {
  default = [{ dataset_id = "raw", location = "EU" }, { dataset_id = "mart", location = "US" }]
}

resource "terraform_data" "set" {
  count = length(var.sets)
  input = var.sets[count.index]
}
