variable "l" {

}

resource "terraform_data" "a" {
  count = length(var.l)
  input = "x"
}
