// Package proc runs child processes that cannot be left behind.
//
// A [Group] is a private directory and the programs that run in it. It gives these guarantees:
//
//   - When the process that owns the group ends, even by SIGKILL, every program is killed, together with
//     the processes that the program started. Only a process that has left its process group escapes.
//   - The directory is removed after the last program has ended, and never before.
//   - The owner can hand the group over. It then outlives the owner, until nobody has used it for some time.
//   - Any process that knows the directory can restart or kill a program, and read its exit status and its log: see [Dir].
//
// A killed process cannot clean up, so the work is done by small shell processes, which all run supervisor.sh.
// Each of them waits for the end of a pipe, because the kernel closes a process's pipes however that process ends.
//
//   - Each program has a supervisor. It reads the program's lifeline, a named pipe that the owner holds open
//     for writing. When the last writer goes, the supervisor kills the program and records its exit status.
//   - The cleaner reads a pipe that the owner and all the supervisors hold. When the last of them goes, it removes the directory.
//   - The keeper is one more program, which [Group.HandOver] starts. It holds the lifelines in the owner's stead.
//
// A group that was handed over may be steered by another release of seatrial, so these files are a fixed format:
//
//	NAME.life     the lifeline; it has a reader for as long as the program runs, and takes the lines "stop" and "restart"
//	NAME.log      the program's standard output and standard error
//	NAME.exit     the exit status, once the program has ended
//	NAME.old      made by whoever asks for a restart, and removed by the supervisor when the old process is dead
//	NAME.restart  the supervisor's own note that a restart is under way
//	used          its modification time is when the group was last in use
//	looked        its modification time is when the keeper last looked at that
package proc
