users = { k = "kim" }
