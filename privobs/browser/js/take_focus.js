// Focuses a field, and tells whether keys would now go to it. Behind a modal dialog they would not.
(field) => {
  field.focus();
  return field.getRootNode().activeElement === field;
};
