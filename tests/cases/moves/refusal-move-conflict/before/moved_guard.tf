# Stops the plan of a deployment whose list differs from the one that the moves were written for.
# Delete this file once every deployment has applied the moves.

output "moved_guard_user" {
  value = null

  precondition {
    condition     = alltrue([for i, user in var.users : user == try(["kim", "ada"][i], null)])
    error_message = "The moves of terraform_data.user were written for another list. If they are applied everywhere, delete moved_guard.tf; if not, run `tfcodemod explain moved-guard`."
  }
}
