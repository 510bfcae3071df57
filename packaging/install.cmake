# What `cmake --install` and the .deb hold. Neither touches OpenSM's configuration or any service.
include(CMakePackageConfigHelpers)

install(TARGETS weft_command)
install(TARGETS weft EXPORT WeftTargets)
if(TARGET weft_opensm)
  install(TARGETS weft_opensm LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
if(TARGET weft_mpi)
  install(TARGETS weft_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/weft)
endif()
install(DIRECTORY include/weft DESTINATION include)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Weft)
install(EXPORT WeftTargets NAMESPACE Weft:: DESTINATION ${package_folder})
write_basic_package_version_file(WeftConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES packaging/WeftConfig.cmake ${PROJECT_BINARY_DIR}/WeftConfigVersion.cmake DESTINATION ${package_folder})

add_custom_command(OUTPUT weft.1 weft.bash DEPENDS weft_command
                   COMMAND weft_command --man-page > weft.1 COMMAND weft_command --bash-completion > weft.bash)
add_custom_target(weft_reference ALL DEPENDS weft.1 weft.bash)
install(FILES ${PROJECT_BINARY_DIR}/weft.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/weft.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME weft)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/weft)
install(DIRECTORY docs examples studies DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/weft USE_SOURCE_PERMISSIONS)

find_package(fmt REQUIRED)
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME weft)
set(CPACK_PACKAGE_CONTACT "The Weft project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Deadlock-free routing for InfiniBand fabrics")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
# Never opensm, whose package starts a subnet manager. MPI is loaded only under its launcher.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libstdc++6, libfmt${fmt_VERSION_MAJOR}, libexpat1, libarchive13")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openmpi-bin, libfmt-dev, libexpat1-dev")
include(CPack)
