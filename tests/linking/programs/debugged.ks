def square(x)
  x * x; # squaring

def sum(count)
  var total = 0 in
    (for i = 1, i < count in
      total = total + square(i)) + total;

def main()
  printd(sum(3)) + 1; # first line
