std = "max"

-- These programs are fixed, along with their output.
exclude_files = {"tests/lua/programs"}

-- Tests declare variables only to inspect or close them, leave loops at once, and keep a case on one line.
files["tests/lua"] = {ignore = {"21.", "231", "311", "421", "512"}, max_line_length = 140}

-- A row of the sweep is one line.
files["benches/sweep"] = {max_line_length = 150}

-- Globals and surplus values are what these test.
files["tests/lua/debug"] = {globals = {"global_name", "identity"}}
files["tests/lua/language/environments.lua"] = {globals = {"total", "x", "y"}}
files["tests/lua/language/lists.lua"] = {ignore = {"531"}}
files["tests/lua/string/dump.lua"] = {read_globals = {"missing"}}
