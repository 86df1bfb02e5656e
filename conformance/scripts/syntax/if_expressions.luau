-- An `if` expression evaluates one arm and gives one value.
local function grade(score)
    return if score >= 90 then "A" elseif score >= 70 then "B" elseif score >= 50 then "C" else "F"
end
print(grade(95), grade(70), grade(51), grade(0))
print(if true then false else 1, if true then nil else 1, if nil then 1 else false)
print(if false then error("skipped") else "lazy", if 0 then "zero is true" else error("skipped"))
print(if true then string.byte("abc", 1, 3) else 0)
print(1 + if false then 10 else 20 + 5, (if true then 1 else 2) + 5)
print(if if false then true else false then "a" else if true then "b" else "c")

local value = 1
value = if value == 1 then value + 1 else value
value = if value == 1 then 0 else { value }
print(value[1])
for _, flag in { true, false } do
    print(not if flag then nil else 1, (if flag then math.min else math.max)(3, 4))
    if if flag then false else true then
        print("as a condition")
    end
end
