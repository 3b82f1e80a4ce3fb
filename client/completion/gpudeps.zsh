#compdef gpudeps
local -a choices
choices=(${(f)"$(gpudeps --complete "${(@)words[2,CURRENT-1]}")"})
# Past the command's name, anything but a flag is a file.
if [[ $choices[1] == -* && $PREFIX != -* ]]; then
    _files
else
    compadd -a choices
fi
