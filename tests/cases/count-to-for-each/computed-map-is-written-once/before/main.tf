locals {
  enabled = true
  queues  = { print = 2 }
  topics  = { news = 4 }
}

resource "terraform_data" "queue" {
  count = length(merge(local.queues, { mail = 1 }))
  input = values(merge(local.queues, { mail = 1 }))[count.index]
}

resource "terraform_data" "topic" {
  count = local.enabled ? length(merge(local.topics, { audit = 3 })) : 0
  input = values(merge(local.topics, { audit = 3 }))[count.index]
}

output "first" {
  value = [terraform_data.queue[0].id, terraform_data.topic[0].id, terraform_data.topic[1].id]
}
