cap = 5
