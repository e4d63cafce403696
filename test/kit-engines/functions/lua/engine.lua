-- The functions that test/kit-engines/functions/calls.ts calls.

local kit = require("kit")

local library, tally = { version = "no function" }, { 0 }

function library.same_integer(n)
  return n
end

function library.halve(x)
  return x / 2
end

function library.do_nothing()
  print("noise")
end

function library.fill(items, value)
  for index = 1, #items do
    items[index] = value
    if value < 0 then
      return nil, "a negative filling"
    end
  end
end

function library.unwritable()
  return print
end

function library.to_do()
  return 1
end

function library.todo()
  return 2
end

function library.tally()
  tally[1] = tally[1] + 1
  return tally
end

function library.same(...)
  return ...
end

return kit.functions(library)
