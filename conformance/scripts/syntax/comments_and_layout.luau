--!strict
--!nolint
--!optimize 1
--!native
--!unknown hot comment
print(1) -- trailing
--[[ block ]] print(2)
--[==[ a block
with ]] and ]=] inside ]==] print(3)
--[ not a block
print(4)
--[=x not a block either
print(5 --[[ mid-expression ]] + 1)
---[[ a third dash disables the block
print(7)
--]]
print(8); print(9) print(10);
local a = 1 local b = 2 print(a+b)
print(
    "chained"
)
print(("x")
    :rep(3)
    :upper())
print "string call"
print [[long string call]]
print(type { "table call" }, #{ 1; 2, 3; })
print(loadstring("return 1 -- no final newline")(), loadstring("")())
print(loadstring("\t\v\f\r\n return\r\n2;")())
