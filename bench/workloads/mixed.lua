-- Calls, tables, strings, floats, coroutines and garbage. The first argument is the number of
-- rounds; a second one leaves out coroutines and errors, which need longjmp.
local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

local function tree(depth)
  if depth == 0 then return {} end
  return { tree(depth - 1), tree(depth - 1) }
end

local function nodes(node)
  return node[1] and 1 + nodes(node[1]) + nodes(node[2]) or 1
end

local function sorted_sum(count)
  local numbers, state, sum = {}, 7, 0
  for i = 1, count do
    state = (state * 1103515245 + 12345) % 2147483648
    numbers[i] = state
  end
  table.sort(numbers, function(a, b) return a > b end)
  for i = 1, count, 100 do sum = sum + numbers[i] end
  return sum
end

local function text_length(count)
  local parts = {}
  for i = 1, count do parts[i] = string.format("%d:%s", i, ("ab"):rep(i % 7)) end
  return #table.concat(parts, " "):gsub("(%d+):(%a*)", "%2=%1"):upper()
end

local function escapes(size)
  local total = 0
  for row = 1, size do
    for column = 1, size do
      local a, b, x, y, steps = column * 3 / size - 2, row * 2 / size - 1, 0, 0, 0
      while steps < 50 and x * x + y * y < 4 do
        x, y, steps = x * x - y * y + a, 2 * x * y + b, steps + 1
      end
      total = total + steps
    end
  end
  return total
end

local function yields(count)
  local total = 0
  for value in coroutine.wrap(function() for i = 1, count do coroutine.yield(i) end end) do
    total = total + value + (pcall(error, value) and 0 or 1)
  end
  return total
end

for _ = 1, tonumber(arg[1]) do
  print(fibonacci(27), nodes(tree(16)), sorted_sum(40000), text_length(40000), escapes(200),
    arg[2] or yields(20000))
end
