# Runs one command in a HAPI terminal. It is sent as one line: a command a line, and no single quote, \ or !.
stty -echo -icanon min 1 time 0 || exit 1
# No marker stands whole in this text, so the terminal's echo of it cannot pass for one.
echo
echo "__HAPI_READY_${nonce:?}__"
IFS= read -r job || exit 1
echo
echo "__HAPI_BEGIN_${nonce}__"
PAGER=cat GIT_PAGER=cat /bin/sh -c "$(printf %b "$job")"
code=$?
echo
echo "__HAPI_END_${nonce}__:$code"
# Exiting could close the terminal before its last output has been passed on.
read -r job
