"""A command that is killed as it writes leaves a whole file."""
import fcntl
import os
import signal
import unittest

from harness import DATA, CliTest

MODEL = DATA / "gltf" / "arm.glb"


def kill_on(folder, event):
    """Has Linux kill this process the moment that `event` happens in the folder, so the test needs no timing."""
    watch = os.open(folder, os.O_RDONLY)
    os.set_inheritable(watch, True)
    fcntl.fcntl(watch, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(watch, fcntl.F_NOTIFY, event)


@unittest.skipUnless(os.path.exists("/proc/sys/fs/dir-notify-enable"), "the kernel has no dnotify")
class KillTest(CliTest):
    def test_the_output_is_the_old_one_until_it_is_the_new_one(self):
        for command, name in (("build", "out.sinew"), ("export", "out.glb")):
            self.sinew(command, MODEL, "-o", name)
            new = (self.folder / name).read_bytes()
            for event, wanted in ((fcntl.DN_CREATE, b"old"), (fcntl.DN_MODIFY, b"old"), (fcntl.DN_RENAME, new)):
                with self.subTest(command=command, event=event):
                    output = self.write(name, b"old")
                    self.sinew(command, MODEL, "-o", name, status=-signal.SIGKILL, close_fds=False,
                               preexec_fn=lambda: kill_on(self.folder, event))
                    self.assertEqual(output.read_bytes(), wanted)


if __name__ == "__main__":
    unittest.main()
