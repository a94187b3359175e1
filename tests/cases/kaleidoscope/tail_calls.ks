# Through `var`, between functions of different arity, and in operators.
extern narrow(n)
def wide(n a b c d e f g h i) if n < 1 then a + b + c + d + e + f + g + h + i else var m = n - 1 in narrow(m)
def narrow(n) wide(n, 1, 2, 3, 4, 5, 6, 7, 8, 9)
def binary% 5 (a b) if a < 1 then b else (a - 1) % (b + 1)
def unary!(a) if a < 1 then 7 else !(a - 1);
narrow(2000000);
2000000 % 0;
!2000000
