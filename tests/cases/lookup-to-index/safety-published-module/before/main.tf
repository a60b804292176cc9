module "plan" {
  source = "./modules/plan"
  tenant = "acme"
}

output "plans" {
  value = module.plan.plans
}
