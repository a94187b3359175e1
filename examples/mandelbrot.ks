# The Mandelbrot set in text. Kaleidoscope has few operators, so the program makes its own.

# Does `first`, then gives `second`.
def binary : 1 (first second) second;

def binary & 6 (a b) if a then b else 0;
def unary ! (a) if a then 0 else 1;

# The square.
def unary ^ (a) a * a;

# How many rounds of z = z * z + c keep z within 2 of the origin, up to 60.
def rounds(cx cy x y done)
  if done < 60 & !(4 < ^x + ^y) then
    rounds(cx, cy, ^x - ^y + cx, 2 * x * y + cy, done + 1)
  else
    done;

extern putchard(code);

# The longer a point stays, the darker its character.
def shade(count)
  putchard(
    if count < 4 then 32
    else if count < 6 then 46
    else if count < 10 then 58
    else if count < 60 then 111
    else 64);

def draw(left top step)
  for row = 0, row < 24 in
    (for column = 0, column < 65 in
       shade(rounds(left + column * step, top - row * 2 * step, 0, 0, 0))) :
    putchard(10);

draw(0 - 2.25, 1.125, 0.046875);
