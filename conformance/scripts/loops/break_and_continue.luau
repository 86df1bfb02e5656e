-- `break` and `continue` act on the innermost loop of each kind.
for row = 1, 3 do
    for column = 1, 4 do
        if column == row then continue end
        if column == 3 then break end
        print(row, column)
    end
    if row == 2 then continue end
    print("end of row", row)
end

local n = 0
while n < 10 do
    n += 1
    if n % 2 == 0 then continue elseif n > 6 then break end
    print("while", n)
end

n = 0
repeat
    n += 1
    local last = n == 3
    if n >= 2 then continue end
    print("repeat", n)
until last
print(n)

for _, word in { "a", "skip", "b", "stop", "c" } do
    do
        if word == "skip" then continue end
    end
    if word == "stop" then break end
    print(word)
end

while false do print("never") end
while nil do print("never") end
repeat print("once") until true
repeat break until error("not evaluated")
for _ = 1, 2 do continue end
while true do break end
print("done")
