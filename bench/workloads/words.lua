-- Counts the words of one file into another, commonest first.
local counts, words = {}, {}
for line in io.lines(arg[1]) do
  for word in line:gmatch("[%a_][%w_]*") do
    if not counts[word] then words[#words + 1] = word end
    counts[word] = (counts[word] or 0) + 1
  end
end
table.sort(words, function(a, b)
  if counts[a] ~= counts[b] then return counts[a] > counts[b] end
  return a < b
end)
local output = assert(io.open(arg[2], "w"))
for _, word in ipairs(words) do output:write(counts[word], " ", word, "\n") end
assert(output:close())
print(#words, words[1])
