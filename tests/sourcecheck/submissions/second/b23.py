import numpy as np

def aktivering(z): return 1/(1+np.exp(-z))

def kostnad(theta,X,y):
	antal=y.shape[0]; h=aktivering(X.dot(theta))
	return -1/(2*antal)*(y.dot(np.log(h))+(1-y).dot(np.log(1-h)))

def lutning(theta,X,y):
	antal=y.shape[0]; h=aktivering(X.dot(theta))
	return 1/antal*(h-y).dot(X)

def normalisera(X): return (X-X.mean(0))/X.std(0)

fil=open("svampar.txt")
rader=np.array([[float(v) for v in r.split()] for r in fil])
print(kostnad(np.zeros(4),np.c_[np.ones(len(rader)),normalisera(rader[:,:3])],rader[:,3]))
