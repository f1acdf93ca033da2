-- What parses can be dumped and loaded again, and runs without harm.
return function(text)
  local chunk, problem = load(text, "=input", "t", {})
  if not chunk then return problem end
  local copy, failure = load(string.dump(chunk), "=input", "b", {})
  assert(copy or failure == "not enough memory", failure)
  return pcall(chunk)
end
