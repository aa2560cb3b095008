std = "lua54"
max_line_length = 120
read_globals = { "mirdbg" }
exclude_files = { "build/**" }
