locals {
  hosts = ["db", "web"]
}
