// Not a comment.
def clamp(x) if x < 0 then 0;

def stars(n) for i = 1, i < n putchard(42);

def half(x) (x + 1 / 2;

def pick(x)
  if x thn 1 else 2;

def early(x)
  if x then 1;
  else 2;

def area(width height)
  width height + height;

def same(a b) a == b;

def rest(a b) a % b;

def back(x) return x;

area(1 2);
clamp(1, 2);
sin(1);

def braced(x) { x + 1 };

def equated(x) = x + 1;

def greet() printd("hello");

def count(n) for i = 0, i < n do printd(i);

def last(x) if x > 1 then 2
last(1)
