// Empties the storage in which a site may remember a visitor, other than cookies.
() => {
  localStorage.clear();
  sessionStorage.clear();
};
