--# heavy
-- Generated code that outgrows short operands: many constants, long jumps, wide calls.
local function generate(count, format, separator)
    local parts = {}
    for index = 1, count do
        parts[index] = string.gsub(format, "#", index)
    end
    return table.concat(parts, separator)
end
local function run(source)
    print(assert(loadstring(source, "=generated"))())
end

run(`local t = \{{generate(70000, "#.5", ",")}} return #t, t[1], t[257], t[70000]`)
run(`local t = \{{generate(70000, "k# = 'v#'", ",")}} \
    function t:last() return self.k70000 end \
    late = 0.125 \
    return t.k1, t.k300, t:last(), late + 0.25, late == 0.125, math.abs(-2)`)
run(`local n = 0 for i = 1, 3 do if i ~= 2 then {generate(40000, "n += #", " ")} end end return n`)
run(`local n, i = 0, 0 while i < 2 do i += 1 {generate(40000, "n -= #", " ")} end return n`)
run(`local {generate(200, "v#", ",")} = {generate(200, "#", ",")} return v1 + v200`)
run(`{generate(190, "local v# = # v# += 1", " ")} return (function() return {generate(190, "v#", "+")} end)()`)
run(`return select("#", {generate(240, "#", ",")})`)
run(`return #({generate(200, "tostring(#)", "..")})`)
run(`local t = \{{generate(1000, "function() return # end", ",")}} return t[1000]()`)
run(`local x = 300 {generate(300, "if x == # then return 'arm #'", " else")} end`)
run(`return {string.rep("(", 150)}1{string.rep(")", 150)}`)
