-- Malformed type syntax is an error although types are erased.
for _, source in {
    "local x:", "local x: = 1", "local x: 1", "local x: {", "local x: {a: }", "local x: {a: number b: number}",
    "local x: {[string]: number, [number]: string}", "local x: {[string]}", "local x: (number, string)", "local x: ()",
    "local x: (number) ->", "local x: (number): string", "local x: (number,) -> ()", "local x: A | B & C", "local x: A & B?",
    "local x: A<", "local x: A<B", "local x: A<B,>", "local x: A.B.C", "local x: typeof x", "local x: `a`", "local x: ...number",
    "local x: function", "local x = y ::", "local x = y :: A :: B",
    "type", "type A", "type A =", "type 1 = A", "type A<> = B", "type A<T..., U> = B", "type A<T = B, U> = C",
    "type A<T... = B> = C", "type A<T... = (), U...> = C", "export type", "export type A",
    "function f() -> number end", "function f(): end", "function f<T = A>() end", "function f(a: number...) end",
    "local outer = 1 type function F() return outer end", "f<<number>(1)", "declare x: number",
} do
    local chunk, message = loadstring(source, "=input")
    print(source, if chunk then "accepted" else message)
end
