# The usual ways to count a certificate's validation options. Most records are `terraform_data`, which is quick to make.

variable "names" {
  description = "Not in the order of the set of options. Some start like others."
  type        = list(string)
  default     = ["www.example.com", "*.example.com", "example.com.au", "api-2.example.com", "api.example.com"]
}

variable "on" {
  type    = bool
  default = true
}

resource "aws_acm_certificate" "several" {
  domain_name               = "example.com"
  subject_alternative_names = var.names
  validation_method         = "DNS"
}

resource "aws_acm_certificate" "single" {
  domain_name       = "single.example.com"
  validation_method = "DNS"
}

resource "aws_acm_certificate" "repeated" {
  domain_name               = "shop.example.com"
  subject_alternative_names = ["shop.example.com", "cart.example.com"]
  validation_method         = "DNS"
}

resource "aws_acm_certificate" "switched" {
  count                     = var.on ? 1 : 0
  domain_name               = "on.example.com"
  subject_alternative_names = ["*.on.example.com", "also.example.com"]
  validation_method         = "DNS"
}

resource "aws_route53_zone" "main" {
  name = "example.com"
}

resource "aws_route53_record" "validation" {
  count   = length(aws_acm_certificate.repeated.domain_validation_options)
  zone_id = aws_route53_zone.main.zone_id
  name    = element(aws_acm_certificate.repeated.domain_validation_options[*].resource_record_name, count.index)
  type    = element(aws_acm_certificate.repeated.domain_validation_options[*].resource_record_type, count.index)
  records = [element(aws_acm_certificate.repeated.domain_validation_options[*].resource_record_value, count.index)]
  ttl     = 60
}

resource "aws_acm_certificate_validation" "repeated" {
  certificate_arn         = aws_acm_certificate.repeated.arn
  validation_record_fqdns = aws_route53_record.validation[*].fqdn
}

output "fqdns" {
  value = aws_route53_record.validation[*].fqdn
}

output "first_fqdn" {
  value = aws_route53_record.validation[0].fqdn
}

resource "terraform_data" "splat" {
  count = length(aws_acm_certificate.several.domain_validation_options)
  input = element(aws_acm_certificate.several.domain_validation_options.*.resource_record_name, count.index)
}

output "splat" {
  value = terraform_data.splat[*].output
}

resource "terraform_data" "single" {
  count = length(aws_acm_certificate.single.domain_validation_options)
  input = element(aws_acm_certificate.single.domain_validation_options[*].resource_record_name, count.index)
}

resource "terraform_data" "plus_one" {
  count = length(var.names) + 1
  input = tolist(aws_acm_certificate.several.domain_validation_options)[count.index].resource_record_name
}

output "plus_one" {
  value = join(",", terraform_data.plus_one[*].output)
}

locals {
  options = tolist(aws_acm_certificate.several.domain_validation_options)
}

resource "terraform_data" "through_local" {
  count = length(var.names) + 1
  input = local.options[count.index]["resource_record_name"]
}

resource "terraform_data" "looked_up" {
  count = length(var.names) + 1
  input = lookup(local.options[count.index], "resource_record_name")
}

resource "terraform_data" "numbered" {
  count = length(aws_acm_certificate.several.domain_validation_options)
  input = "${count.index + 1}: ${tolist(aws_acm_certificate.several.domain_validation_options)[count.index].resource_record_name}"
}

resource "terraform_data" "switched" {
  count = var.on ? length(aws_acm_certificate.switched[0].domain_validation_options) : 0
  input = element(aws_acm_certificate.switched[0].domain_validation_options[*].resource_record_name, count.index)
}

output "switched" {
  value = terraform_data.switched[*].output
}

locals {
  by_domain = { for option in aws_acm_certificate.several.domain_validation_options : option.domain_name => option }
  # A wildcard has the same record as its domain.
  without_wildcards = [for domain, option in local.by_domain : option if !startswith(domain, "*.")]
}

resource "terraform_data" "filtered" {
  count = length(local.without_wildcards)
  input = local.without_wildcards[count.index].resource_record_name
}
