big=true
