/* The window messages of LTI: ending a registration, and keeping a secret in the LMS's page. */
const byId = (id) => document.getElementById(id);
const lms = window.opener || window.parent;

function ask(subject, { frame, origin, key, value }) {
  let again;
  return new Promise((resolve, reject) => {
    const target = frame === "_parent" ? lms : lms.frames[frame];
    const id = crypto.randomUUID();
    window.addEventListener("message", ({ origin: from, data }) => {
      if (from !== origin || data?.subject !== `${subject}.response` || data.message_id !== id) return;
      (data.error ? reject : resolve)(data.value);
    });
    setTimeout(reject, 5000);
    // The LMS's frame may still be loading, and a message sent before it listens is lost.
    const send = () => target.postMessage({ subject, message_id: id, key, value }, origin);
    send();
    again = setInterval(send, 250);
  }).finally(() => clearInterval(again));
}

function giveUp() {
  byId("waiting").hidden = true;
  byId("failed").hidden = false;
}

const storing = byId("storing");
const fetching = byId("fetching");
if (storing) {
  ask("lti.put_data", storing.dataset).then(() => location.replace(storing.dataset.to), giveUp);
}
if (fetching) {
  ask("lti.get_data", fetching.dataset).then((value) => {
    fetching.elements.stored.value = value ?? "";
    fetching.submit();
  }, giveUp);
}
if (byId("registered")) lms.postMessage({ subject: "org.imsglobal.lti.close" }, "*");
byId("selected")?.submit();
