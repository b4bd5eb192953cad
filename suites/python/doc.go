// Package python tests an operator that is written in another language, has no metrics, and reads
// only the in-cluster config. The operator is notebook_operator.py.
package python
