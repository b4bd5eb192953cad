# A suite for kuttl that runs on any cluster. In this directory:
#
#   seatrial exec -- kubectl kuttl test
apiVersion: kuttl.dev/v1beta1
kind: TestSuite
testDirs: [.]
timeout: 120
suppress: [events]
