-- `const` fixes the binding, not the value.
const limit = 3
const width: number, height: number = 4, 5
const first, second, third = string.byte("ab", 1, 2)
const settings = { volume = 1 }
settings.volume += 1
const function factorial(n: number): number
    return if n <= 1 then 1 else n * factorial(n - 1)
end
print(limit, width * height, first, second, third, settings.volume, factorial(5))

do
    local limit = limit
    limit += 1
    const width = "shadowed"
    print(limit, width)
end
for index = 1, 2 do
    const doubled = index * 2
    print(doubled)
end

for _, source in {
    "const a = 1 a = 2",
    "const a = 1 a += 2",
    "const a = 'x' a ..= 'y'",
    "const a = 1 local b b, a = 1, 2",
    "const a = 1 function a() end",
    "const a = 1\nreturn function()\nreturn function()\na = 2 end end",
    "const function f() end f = nil",
    "const function f() f = nil end",
    "const a = 1 if false then a = 2 end",
    "const a",
    "const a, b = 1",
    "const a = 1, 2",
    "const a, b = ...",
    "const a = {} function a.b() end function a:c() end",
    "const a = 1 local function f(a) a = 2 end",
    "const function a.b() end",
    "@native const function f() end",
} do
    local chunk, message = loadstring(source, "=const")
    print(if chunk then "accepted" else message)
end
