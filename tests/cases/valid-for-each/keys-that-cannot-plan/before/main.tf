# The folder beside this one cannot be planned here, so only its text is judged.
