# For version 6 of the AWS provider. Try them with:
#
#   tfcodemod diff --rules examples/aws-v6/rules.hcl --only user-rules YOUR_FOLDER

rule "eip-domain" {
  resource = "aws_eip"
  from { vpc = true }
  to { domain = "vpc" }
}

rule "region-name" {
  data = "aws_region"
  from { name = VALUE }
  to { region = VALUE }
}

rule "instance-core-count" {
  resource = "aws_instance"
  from { cpu_core_count = VALUE }
  to {
    cpu_options { core_count = VALUE }
  }
}

rule "instance-threads-per-core" {
  resource = "aws_instance"
  from { cpu_threads_per_core = VALUE }
  to {
    cpu_options { threads_per_core = VALUE }
  }
}

rule "batch-environment-name" {
  resource = "aws_batch_compute_environment"
  from { compute_environment_name = VALUE }
  to { name = VALUE }
}
