# Writes OUTPUT, which defines what assets.h declares. The files OWN keep their paths below FOLDER. SCRIPTS are joined
# into libraries.js, and STYLES into libraries.css.

# A browser that is told of all modules fetches them at once, and not one level of imports after another.
foreach(file ${OWN})
  file(RELATIVE_PATH name ${FOLDER} ${file})
  if(name MATCHES "\\.js$")
    string(APPEND preloads "<link rel=\"modulepreload\" href=\"${name}\" />")
  endif()
endforeach()

function(embed name)
  set(content "")
  foreach(file ${ARGN})
    file(READ ${file} text)
    string(APPEND content "${text}\n")
  endforeach()
  string(REPLACE "<!-- The build lists the modules here. -->" "${preloads}" content "${content}")
  string(MD5 hash "${content}")
  file(APPEND ${OUTPUT} "    {\"${name}\"sv, \"\\\"${hash}\\\"\"sv, R\"asset(${content})asset\"sv},\n")
endfunction()

file(WRITE ${OUTPUT} [[
#include "tools/server/explorer/assets.h"

using namespace std::string_view_literals;

constexpr orrery::explorer::Asset embedded[] = {
]])
foreach(file ${OWN})
  file(RELATIVE_PATH name ${FOLDER} ${file})
  embed(${name} ${file})
endforeach()
embed(libraries.js ${SCRIPTS})
embed(libraries.css ${STYLES})
file(APPEND ${OUTPUT} [[
};

std::span<const orrery::explorer::Asset> orrery::explorer::assets() {
    return embedded;
}
]])
