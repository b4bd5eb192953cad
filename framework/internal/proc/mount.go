package proc

// Mount shows a program the local file or directory Source at the path Target.
type Mount struct{ Source, Target string }
