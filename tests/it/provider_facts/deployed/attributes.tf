# For each attribute in the table of provider facts: resources that set it, and a block that counts what they give back.
# The values are spelled awkwardly, to show that the provider keeps the spelling.

# Over the blocks themselves, these lists would get the keys "a" and "b", which need no fact about the provider.
locals {
  aws_cloudwatch_log_group_name = [for key in ["a", "b"] : aws_cloudwatch_log_group.row[key].name]
  aws_dynamodb_table_name       = [for key in ["a", "b"] : aws_dynamodb_table.row[key].name]
  aws_ecr_repository_name       = [for key in ["a", "b"] : aws_ecr_repository.row[key].name]
  aws_iam_group_name            = [for key in ["a", "b"] : aws_iam_group.row[key].name]
  aws_iam_policy_name           = [for key in ["a", "b"] : aws_iam_policy.row[key].name]
  aws_iam_role_name             = [for key in ["a", "b"] : aws_iam_role.row[key].name]
  aws_iam_user_name             = [for key in ["a", "b"] : aws_iam_user.row[key].name]
  aws_s3_bucket_bucket          = [for key in ["a", "b"] : aws_s3_bucket.row[key].bucket]
  aws_security_group_name       = [for key in ["a", "b"] : aws_security_group.row[key].name]
  aws_sns_topic_name            = [for key in ["a", "b"] : aws_sns_topic.row[key].name]
  aws_sqs_queue_name            = [for key in ["a", "b"] : aws_sqs_queue.row[key].name]
  aws_ssm_parameter_name        = [for key in ["a", "b"] : aws_ssm_parameter.row[key].name]
  aws_subnet_availability_zone  = [for key in ["a", "b"] : aws_subnet.row[key].availability_zone]
  aws_subnet_cidr_block         = [for key in ["a", "b"] : aws_subnet.row[key].cidr_block]
  aws_vpc_cidr_block            = [for key in ["a", "b"] : aws_vpc.row[key].cidr_block]
}

resource "aws_cloudwatch_log_group" "row" {
  for_each = { a = "/Web/App#1", b = "db.log" }
  name     = each.value
}

resource "terraform_data" "aws_cloudwatch_log_group_name" {
  count = length(local.aws_cloudwatch_log_group_name)
  input = local.aws_cloudwatch_log_group_name[count.index]
}

resource "aws_dynamodb_table" "row" {
  for_each     = { a = "Web.Table", b = "db-table" }
  name         = each.value
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"

  attribute {
    name = "id"
    type = "S"
  }
}

resource "terraform_data" "aws_dynamodb_table_name" {
  count = length(local.aws_dynamodb_table_name)
  input = local.aws_dynamodb_table_name[count.index]
}

resource "aws_ecr_repository" "row" {
  for_each = { a = "web/app_1", b = "db.image" }
  name     = each.value
}

resource "terraform_data" "aws_ecr_repository_name" {
  count = length(local.aws_ecr_repository_name)
  input = local.aws_ecr_repository_name[count.index]
}

resource "aws_iam_group" "row" {
  for_each = { a = "web+Ops@example.com", b = "DB=Admins" }
  name     = each.value
  path     = "/team/"
}

resource "terraform_data" "aws_iam_group_name" {
  count = length(local.aws_iam_group_name)
  input = local.aws_iam_group_name[count.index]
}

resource "aws_iam_policy" "row" {
  for_each = { a = "web+Ops@example.com", b = "DB=Admins" }
  name     = each.value
  path     = "/team/"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }]
  })
}

resource "terraform_data" "aws_iam_policy_name" {
  count = length(local.aws_iam_policy_name)
  input = local.aws_iam_policy_name[count.index]
}

resource "aws_iam_role" "row" {
  for_each = { a = "web+Ops@example.com", b = "DB=Admins" }
  name     = each.value
  path     = "/team/"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "terraform_data" "aws_iam_role_name" {
  count = length(local.aws_iam_role_name)
  input = local.aws_iam_role_name[count.index]
}

resource "aws_iam_user" "row" {
  for_each = { a = "web+Ops@example.com", b = "DB=Admins" }
  name     = each.value
  path     = "/team/"
}

resource "terraform_data" "aws_iam_user_name" {
  count = length(local.aws_iam_user_name)
  input = local.aws_iam_user_name[count.index]
}

resource "aws_s3_bucket" "row" {
  for_each = { a = "web.example.com", b = "Old_Style-Bucket" }
  bucket   = each.value
}

resource "terraform_data" "aws_s3_bucket_bucket" {
  count = length(local.aws_s3_bucket_bucket)
  input = local.aws_s3_bucket_bucket[count.index]
}

resource "aws_security_group" "row" {
  for_each = { a = "web (Public) #1", b = "DB/Private" }
  name     = each.value
  vpc_id   = aws_vpc.row["a"].id
}

resource "terraform_data" "aws_security_group_name" {
  count = length(local.aws_security_group_name)
  input = local.aws_security_group_name[count.index]
}

resource "aws_sns_topic" "row" {
  for_each   = { a = "web_Events", b = "DB-Events.fifo" }
  name       = each.value
  fifo_topic = endswith(each.value, ".fifo")
}

resource "terraform_data" "aws_sns_topic_name" {
  count = length(local.aws_sns_topic_name)
  input = local.aws_sns_topic_name[count.index]
}

resource "aws_sqs_queue" "row" {
  for_each   = { a = "web_Jobs", b = "DB-Jobs.fifo" }
  name       = each.value
  fifo_queue = endswith(each.value, ".fifo")
}

resource "terraform_data" "aws_sqs_queue_name" {
  count = length(local.aws_sqs_queue_name)
  input = local.aws_sqs_queue_name[count.index]
}

resource "aws_ssm_parameter" "row" {
  for_each = { a = "/web/App.Url", b = "DB_Host" }
  name     = each.value
  type     = "String"
  value    = "unused"
}

resource "terraform_data" "aws_ssm_parameter_name" {
  count = length(local.aws_ssm_parameter_name)
  input = local.aws_ssm_parameter_name[count.index]
}

resource "aws_subnet" "row" {
  for_each = {
    a = { zone = "us-east-1b", cidr = "10.9.8.0/24" }
    b = { zone = "us-east-1a", cidr = "10.9.10.16/28" }
  }
  vpc_id            = aws_vpc.row["a"].id
  availability_zone = each.value.zone
  cidr_block        = each.value.cidr
}

resource "terraform_data" "aws_subnet_availability_zone" {
  count = length(local.aws_subnet_availability_zone)
  input = local.aws_subnet_availability_zone[count.index]
}

resource "terraform_data" "aws_subnet_cidr_block" {
  count = length(local.aws_subnet_cidr_block)
  input = local.aws_subnet_cidr_block[count.index]
}

resource "aws_vpc" "row" {
  for_each   = { a = "10.9.0.0/16", b = "10.10.0.0/20" }
  cidr_block = each.value
}

resource "terraform_data" "aws_vpc_cidr_block" {
  count = length(local.aws_vpc_cidr_block)
  input = local.aws_vpc_cidr_block[count.index]
}
