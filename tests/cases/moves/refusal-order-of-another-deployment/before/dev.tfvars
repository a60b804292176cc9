users = { b = "bo" }
