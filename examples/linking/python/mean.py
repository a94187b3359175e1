# First: toyc build --lib shared --recover stats.toy
from ctypes import CDLL, POINTER, c_char_p, c_double, c_int, c_size_t

stats = CDLL("./libstats.so")
stats.stats_error.restype = c_char_p


def raise_on_error(result, function, arguments):
    if message := stats.stats_error():
        raise RuntimeError(message.decode())
    return result


stats.mean.argtypes = [POINTER(c_double), c_size_t, c_int]
stats.mean.restype = c_double
stats.mean.errcheck = raise_on_error

values = (c_double * 3)(1, 2, 6)
try:
    stats.mean(values, len(values), 4)
except RuntimeError as error:
    print(error)
print(stats.mean(values, len(values), 3))
