# Run at each build. Writes OUT only when the commit has changed, so that nothing is compiled again otherwise.
cmake_minimum_required(VERSION 3.22)
execute_process(COMMAND git -C ${SOURCE} describe --always --dirty --abbrev=12 --exclude=*
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
# git archive fills this in.
set(archived "$Format:%h$")
if(NOT archived MATCHES "Format")
  set(commit ${archived})
elseif(NOT commit OR NOT EXISTS ${SOURCE}/.git)
  set(commit "an unknown commit")
endif()
file(CONFIGURE OUTPUT ${OUT} CONTENT "namespace weft::cli {\nconst char* commit() { return \"${commit}\"; }\n}\n")
