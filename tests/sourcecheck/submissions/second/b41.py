from numpy import array, exp, logaddexp, mean, zeros

S = lambda u: exp(-logaddexp(0, -u))
ell = lambda B, X, Y: mean(Y * (B @ X) - logaddexp(0, B @ X))
nabla = lambda B, X, Y: mean(X * (Y - S(B @ X)), axis=1)

X = array([[1, 1, 1, 1, 1, 1], [2, 3, 5, 6, 8, 9.]])
Y = array([0, 0, 1, 0, 1, 1])
B = zeros(2)
for i in range(3000): B = B + .1 * nabla(B, X, Y)
print("log-verosimiglianza media", ell(B, X, Y))

while True:
    ore = float(input("Ore di studio: "))
    print("Probabilità di passare:", S(B[0] + B[1] * ore))
