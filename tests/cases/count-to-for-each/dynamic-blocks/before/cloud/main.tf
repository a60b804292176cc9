locals {
  groups = [{ name = "web", ports = [80, 443] }, { name = "db", ports = [5432] }]
}

resource "cloud_firewall" "this" {
  count = length(local.groups)

  dynamic "rule" {
    for_each = local.groups[count.index].ports
    content {
      port = rule.value
      name = local.groups[count.index].name
    }
  }
}
