-- A starter engine that serves functions. Replace them with your own, or pass a module of yours.

local kit = require("kit")

local library = {}

function library.add(a, b)
  return a + b
end

function library.words(text)
  assert(#text > 0, "the text is empty")
  local found = {}
  for word in (text .. " "):gmatch("([^ ]*) ") do
    found[#found + 1] = word
  end
  return found
end

return kit.functions(library)
